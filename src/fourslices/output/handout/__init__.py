"""The worked example: what goes on its pages. `render` sets them."""
