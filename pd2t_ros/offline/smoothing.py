def smoothed(tracked, markup, strength):
    yield from tracked
