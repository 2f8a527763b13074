//! The checks that a candidate has to pass before it is confirmed, and the JVMs in which they run.

pub(crate) mod alone;
pub(crate) mod fresh_jvms;
pub(crate) mod other_worlds;
pub(crate) mod shared_state;
