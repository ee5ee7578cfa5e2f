//! What a row called "Total" should say.

use super::listing::Subject;
use super::value::{Quantity, Value};

/// The sums of the `shown` subjects, for each figure that the `whole` cluster has.
pub fn sums(whole: &Subject, shown: &[&Subject]) -> Subject {
    let mut total = whole.clone();
    for (field, value) in &mut total.values {
        let Value::Quantity(Quantity { values, .. }) = value else { continue };
        let figure = |subject: &&Subject| match subject.values.get(field)? {
            Value::Quantity(quantity) => quantity.values.first().copied(),
            _ => None,
        };
        *values = Vec::from_iter(shown.iter().filter_map(figure).reduce(u64::saturating_add));
    }
    total
}
