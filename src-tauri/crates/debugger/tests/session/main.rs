//! Sessions with real JVMs. Each test ends by showing that its target still runs.

mod calls;
mod classes;
mod connecting;
mod ending;
#[path = "../../../host/tests/jvm/mod.rs"]
mod jvm;
mod leaving;
mod target;
