//! The search index, which the browser reads piece by piece with no server behind it.
//!
//! | File | Content |
//! |---|---|
//! | `index.js` | What the other files are, and how much each page is linked to |
//! | `terms/N.js` | A shard: some terms in alphabetical order, and the pages that hold each |
//! | `words/N.js` | The words of N letters, among which a misspelt word is looked for |
//! | `texts/N.js` | The texts of a few pages, which are loaded only to show those pages as results |

mod batch;
mod index;
mod list;
mod occurrences;
mod script;
mod terms;
pub mod texts;
mod vocabulary;
mod words;

pub use index::Index;
pub use script::DIRECTORY;
