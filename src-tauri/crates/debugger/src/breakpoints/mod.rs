//! Breakpoints of every kind. Each is logical: it outlives a connection, and owns the requests that it is bound to.

mod binding;
mod lines;
mod spec;
mod table;

pub use binding::{Binding, Site};
pub use lines::{pool_texts, refuse_text_without_code};
pub use spec::{Options, Spec, Target, top_level};
pub use table::{Entry, StoredWatcher, Table};
