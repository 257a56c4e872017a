//! Works out and checks what a program means.

pub mod flow;
