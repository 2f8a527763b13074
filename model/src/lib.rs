//! A local language model: text in, text out. Internal to throwline: no stable API.
