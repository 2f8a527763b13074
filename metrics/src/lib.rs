//! Internal to throwline: no stable API.
