"""The optional language model. It names needs and judges answers, and has no power of its own."""
