//! minijinja, as descriptors use it. Each expression and each text is compiled once, when it is first used.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use minijinja::{AutoEscape, Environment, Error, ErrorKind, Expression, UndefinedBehavior, Value};

use super::filters;

static ENGINE: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut engine = Environment::new();
    engine.set_undefined_behavior(UndefinedBehavior::Strict);
    engine.set_formatter(|out, state, value| {
        if value.is_none() {
            return Err(Error::new(ErrorKind::InvalidOperation, "an absent value cannot be part of a text"));
        }
        minijinja::escape_formatter(out, state, value)
    });
    // The engine keeps what it has loaded, so a text is its own name. With the `<`, errors cite it like any other.
    engine.set_loader(|name| Ok(name.strip_prefix('<').map(str::to_owned)));
    engine.set_auto_escape_callback(|_| AutoEscape::None);
    filters::register(&mut engine);
    engine
});

pub fn render(text: &str, names: Value) -> Result<String, Error> {
    ENGINE.get_template(&["<", text].concat())?.render(names)
}

pub fn evaluate(expression: &str, names: Value) -> Result<Value, Error> {
    static COMPILED: Mutex<BTreeMap<String, Arc<Expression>>> = Mutex::new(BTreeMap::new());
    let compiled = || COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
    let known = compiled().get(expression).cloned();
    if let Some(known) = known {
        return known.eval(names);
    }
    let new = Arc::new(ENGINE.compile_expression_owned(expression.to_owned())?);
    compiled().insert(expression.to_owned(), Arc::clone(&new));
    new.eval(names)
}
