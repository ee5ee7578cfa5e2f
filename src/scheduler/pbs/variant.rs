//! The two kinds of PBS server. They share their commands, but differ in their replies.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pbs {
    Open,
    Torque,
}
