"""Where the time went: the views of `passtime report`."""
