"""The tools as a model meets them: arguments, results, cards, text and refusals."""
