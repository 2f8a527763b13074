//! Child JVMs, their protocol and the Java helper. Internal to throwline: no stable API.
