"""Scripts for the Python that runs submissions, which may be as old as 3.8. The judge never imports them."""
