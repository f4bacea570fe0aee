//! minijinja, as descriptors use it. Each expression and each text is compiled once, when it is first used.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use minijinja::machinery::tokenize;
use minijinja::{AutoEscape, Environment, Error, ErrorKind, Expression, UndefinedBehavior, Value};

use super::budget::{Budget, MAX_STEPS, MAX_TOKENS};
use super::filters;
use crate::scalar::name::consists_of;

static ENGINE: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut engine = Environment::new();
    engine.set_undefined_behavior(UndefinedBehavior::Strict);
    // Otherwise only a debug build would say which name is undefined.
    engine.set_debug(true);
    engine.set_formatter(|out, state, value| {
        if value.is_none() {
            return Err(Error::new(ErrorKind::InvalidOperation, "an absent value cannot be part of a text"));
        }
        minijinja::escape_formatter(out, state, value)
    });
    // The engine keeps what it has loaded, so a text is its own name. With the `<`, errors cite it like any other.
    engine.set_loader(|name| Ok(name.strip_prefix('<').map(str::to_owned)));
    engine.set_auto_escape_callback(|_| AutoEscape::None);
    engine.set_fuel(Some(MAX_STEPS));
    filters::register(&mut engine);
    engine
});

pub fn render(text: &str, names: Value, budget: &Budget) -> Result<String, Error> {
    refuse_long(text, false)?;
    let (template, mut output) = (ENGINE.get_template(&["<", text].concat())?, budget.output());
    let rendered = template.render_captured_to(names, &mut output);
    let steps = rendered.as_ref().ok().and_then(|done| done.state().fuel_levels()).map_or(0, |(used, _)| used);
    budget.spend(steps as usize).map_err(|error| Error::new(ErrorKind::InvalidOperation, error.to_string()))?;
    match rendered {
        Ok(_) => Ok(String::from_utf8_lossy(&output.bytes).into_owned()),
        Err(error) if error.kind() == ErrorKind::OutOfFuel => {
            Err(Error::new(ErrorKind::InvalidOperation, format!("it is past the limit of {MAX_STEPS} steps")))
        }
        Err(error) => Err(error),
    }
}

fn refuse_long(text: &str, is_expression: bool) -> Result<(), Error> {
    let mut tokens = tokenize(text, is_expression, Default::default()).map_while(Result::ok);
    if text.len() > MAX_TOKENS && tokens.nth(MAX_TOKENS).is_some() {
        let why = format!("it is past the limit of {MAX_TOKENS} names, values and operators");
        return Err(Error::new(ErrorKind::InvalidOperation, why));
    }
    Ok(())
}

pub fn evaluate(expression: &str, names: &Value) -> Result<Value, Error> {
    look_up(expression, names).map_or_else(|| run(expression, names.clone()), Ok)
}

/// Half of all expressions are a path such as `spec.gateway`, and the engine reserves 12 KiB for each that it compiles.
fn look_up(path: &str, names: &Value) -> Option<Value> {
    let is_keyword = |name: &str| matches!(name, "true" | "True" | "false" | "False" | "none" | "None" | "not");
    let is_name = |name: &str| name.starts_with(char::is_alphabetic) && consists_of(name, "_") && !is_keyword(name);
    let step = |value: Value, name| is_name(name).then(|| value.get_attr(name).ok())?.filter(|it| !it.is_undefined());
    path.trim().split('.').try_fold(names.clone(), step)
}

fn run(expression: &str, names: Value) -> Result<Value, Error> {
    static COMPILED: Mutex<BTreeMap<String, Arc<Expression>>> = Mutex::new(BTreeMap::new());
    let compiled = || COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
    let known = compiled().get(expression).cloned();
    if let Some(known) = known {
        return known.eval(names);
    }
    refuse_long(expression, true)?;
    let new = Arc::new(ENGINE.compile_expression_owned(expression.to_owned())?);
    compiled().insert(expression.to_owned(), Arc::clone(&new));
    new.eval(names)
}

#[cfg(test)]
mod tests {
    use minijinja::value::Serde;
    use serde_json::json;

    use super::*;

    #[test]
    fn a_path_has_the_value_or_the_error_that_the_engine_gives_it() {
        let keywords = ["true", "True", "false", "False", "none", "None", "not", "and", "or", "in", "is", "if", "else"];
        let mut names = json!({"a": {"b": [7], "c": null, "1": 2, "b-c": 3}, "x": 5, "y": 1, "x-y": 0, "1": 0});
        for keyword in keywords {
            names[keyword] = "a name".into();
        }
        let names = Value::from(Serde(names));
        let paths = [" a.b ", "a.c", "a.c.d", "a.d", "a.d.e", "a.b.0", "a.1", "a.b-c", "x-y", "1", "a.", ""];
        for path in paths.into_iter().chain(keywords) {
            let shown = |result: Result<Value, Error>| format!("{:?}", result.map_err(|error| error.to_string()));
            assert_eq!(shown(evaluate(path, &names)), shown(run(path, names.clone())), "{path}");
        }
        assert_eq!(look_up("a.c", &names), Some(Value::from(())));
    }
}
