"""Reading names and definitions: language helpers, and the text models of the extra `text`."""
