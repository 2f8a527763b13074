//! The condition under which a trace reaches its throw.
