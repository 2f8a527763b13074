//! From a throw's context to a prompt, and from a reply to a test method. Internal to throwline: no stable API.
