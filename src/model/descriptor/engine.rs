//! The minijinja engine for descriptors. Each expression and each template is compiled once, when it is first used.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use minijinja::machinery::tokenize;
use minijinja::{AutoEscape, Environment, Error, ErrorKind, Expression, State, UndefinedBehavior, Value};

use super::budget::{Budget, MAX_STEPS, MAX_TOKENS};
use super::filters;

static ENGINE: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut engine = Environment::new();
    engine.set_undefined_behavior(UndefinedBehavior::Strict);
    // Without this, only a debug build would report which name is undefined.
    engine.set_debug(true);
    engine.set_formatter(|out, state, value| {
        if value.is_none() {
            return Err(Error::new(ErrorKind::InvalidOperation, "an absent value cannot be part of a text"));
        }
        minijinja::escape_formatter(out, state, value)
    });
    // The engine caches templates by name, so each template's name is its own text. The name starts with `<` so that
    // errors cite the template in the same way as any other inline template.
    engine.set_loader(|name| Ok(name.strip_prefix('<').map(str::to_owned)));
    engine.set_auto_escape_callback(|_| AutoEscape::None);
    engine.set_fuel(Some(MAX_STEPS));
    engine.add_function("steps_taken", steps_taken);
    filters::register(&mut engine);
    engine
});

pub fn render(text: &str, names: Value, budget: &Budget) -> Result<String, Error> {
    check_token_limit(text, false)?;
    let template = ENGINE.get_template(&["<", text].concat())?;
    let mut output = budget.output();
    let rendered = template.render_captured_to(names, &mut output);
    // This comes first, because the error of an output that was cut off does not name the limit.
    spend(budget, rendered.as_ref().map_or(0, |done| steps_taken(done.state())))?;
    rendered.map_err(name_the_limit)?;
    Ok(String::from_utf8_lossy(&output.bytes).into_owned())
}

fn steps_taken(state: &State) -> usize {
    state.fuel_levels().map_or(0, |(used, _)| used as usize)
}

fn spend(budget: &Budget, steps: usize) -> Result<(), Error> {
    budget.spend(steps).map_err(|error| Error::new(ErrorKind::InvalidOperation, error.to_string()))
}

fn name_the_limit(error: Error) -> Error {
    if error.kind() == ErrorKind::OutOfFuel {
        return Error::new(ErrorKind::InvalidOperation, format!("it is past the limit of {MAX_STEPS} steps"));
    }
    error
}

fn check_token_limit(text: &str, is_expression: bool) -> Result<(), Error> {
    let mut tokens = tokenize(text, is_expression, Default::default()).map_while(Result::ok);
    if text.len() > MAX_TOKENS && tokens.nth(MAX_TOKENS).is_some() {
        let why = format!("it is past the limit of {MAX_TOKENS} names, values and operators");
        return Err(Error::new(ErrorKind::InvalidOperation, why));
    }
    Ok(())
}

pub fn evaluate(expression: &str, names: &Value, budget: &Budget) -> Result<Value, Error> {
    let results = compile(expression)?.eval(names.clone()).map_err(name_the_limit)?;
    if results.len() != Some(2) {
        return Err(Error::new(ErrorKind::SyntaxError, "unexpected `,`"));
    }
    spend(budget, results.get_item_by_index(1)?.try_into()?)?;
    results.get_item_by_index(0)
}

/// minijinja does not tell how many steps an expression took, so the compiled one yields its value and that number.
fn compile(expression: &str) -> Result<Arc<Expression<'static, 'static>>, Error> {
    static COMPILED: Mutex<BTreeMap<String, Arc<Expression>>> = Mutex::new(BTreeMap::new());
    let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(cached) = compiled.get(expression) {
        return Ok(Arc::clone(cached));
    }
    check_token_limit(expression, true)?;
    let new = match ENGINE.compile_expression_owned(format!("[{expression}, steps_taken()]")) {
        Ok(new) => Arc::new(new),
        // The error should be about the text that the author wrote.
        Err(error) => return Err(ENGINE.compile_expression_owned(expression.to_owned()).err().unwrap_or(error)),
    };
    compiled.insert(expression.to_owned(), Arc::clone(&new));
    Ok(new)
}
