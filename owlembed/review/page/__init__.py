"""review.html: the list as one file that works in any browser, with no server and no network."""
