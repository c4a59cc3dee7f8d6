"""From a grid of cells to tables as their sheet shows them, whatever format the grid came from."""
