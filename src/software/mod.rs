//! The software of a cluster: how to ask its module system, how to read the reply, and what is stored of it.
//!
//! Nothing here starts a process. The caller runs [`question`] on the login node, and gives the reply to [`read`].

mod catalogue;
mod environment_modules;
mod gather;
mod lmod;
mod modulefile;
mod reply;
mod stock;
mod store;
#[cfg(test)]
mod tests;
mod whatis;

pub use catalogue::{Catalogue, Package, full_name};
pub use reply::{question, read};
pub use stock::{Change, Stock};
pub use store::Stocks;
