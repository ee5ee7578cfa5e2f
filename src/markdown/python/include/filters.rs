//! Jinja's filters and Python's methods of strings, lists and dictionaries, where MiniJinja lacks them.

use minijinja::value::{Kwargs, Rest, ValueOrKwargs, from_args};
use minijinja::{Environment, Error, State, Value};

pub fn add(engine: &mut Environment) {
    minijinja_contrib::add_to_environment(engine);
    engine.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    engine.add_filter("center", |text: String, width: Option<u8>| format!("{text:^0$}", width.unwrap_or(80).into()));
    engine.add_filter("filesizeformat", filesizeformat);
    engine.add_filter("truncate", truncate);
}

/// Jinja also takes the size as a string, and `binary` by name.
fn filesizeformat(size: &Value, binary: Option<Value>, named: Kwargs) -> Result<String, Error> {
    let binary = binary.or(named.get("binary")?).map(|binary| binary.is_true());
    let bytes = size.as_str().and_then(|text| text.trim().parse().ok()).map_or_else(|| size.clone().try_into(), Ok)?;
    Ok(minijinja_contrib::filters::filesizeformat(bytes, binary))
}

/// Jinja also takes the arguments by position, as in `truncate(20)`.
fn truncate(state: &mut State, text: &Value, arguments: Rest<ValueOrKwargs>) -> Result<Value, Error> {
    let arguments = arguments.into_values();
    let (by_position, named): (&[Value], Kwargs) = from_args(&arguments)?;
    let mut by_name = Vec::new();
    for (index, name) in ["length", "killwords", "end", "leeway"].into_iter().enumerate() {
        by_name.extend(by_position.get(index).cloned().or(named.get(name)?).map(|value| (name, value)));
    }
    minijinja_contrib::filters::truncate(state, text, by_name.into_iter().collect())
}
