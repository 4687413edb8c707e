//! As much of Java's syntax as it takes to tell which files an edit can affect, and what a file declares. It accepts
//! any text, since a file that is half typed must still be listed; javac alone judges what is valid.

pub(crate) mod declarations;
mod outline;
mod reading;
mod routes;
mod tokens;

pub(crate) use outline::{Name, Outline, name, package_of};
