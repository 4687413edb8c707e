//! Where each command of the table is carried out.

mod calling;
mod connecting;
mod debugging;
mod finding;
mod launching;
mod proving;
mod records;
mod remote;
mod session;
mod workbench;
