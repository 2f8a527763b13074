//! The sweep: propose, verify and write tests. Internal to throwline: no stable API.
