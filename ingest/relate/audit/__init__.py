"""What a language model is asked about the documents."""
