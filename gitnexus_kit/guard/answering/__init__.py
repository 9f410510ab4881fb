"""Which graph serves a call. `checkout.answering_checkout` is the one place that says."""
