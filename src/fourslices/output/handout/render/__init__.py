"""One typed document, rendered as PDF, HTML, Word or a picture."""
