//! What a field's schema says, in short phrases.

use serde_json::Value;

use crate::syntax::schema;

pub fn description(schema: &Value) -> String {
    schema["description"].as_str().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn type_name(schema: &Value) -> String {
    match schema["type"].as_str() {
        Some("string") => "text".to_owned(),
        Some("array") => "list".to_owned(),
        Some("object") if schema["properties"].is_object() => "block".to_owned(),
        Some("object") => "map".to_owned(),
        Some(other) => other.to_owned(),
        None => "any".to_owned(),
    }
}

/// The block that a field's own fields are in, and what stands for the lists and maps on the way there.
pub fn inner(schema: &Value) -> (&Value, String) {
    for (key, step) in [("items", "[]"), ("additionalProperties", "[*]")] {
        if schema[key].is_object() && !schema["properties"].is_object() {
            let (block, rest) = inner(&schema[key]);
            return (block, format!("{step}{rest}"));
        }
    }
    (schema, String::new())
}

/// A block's fields, each with whether it is required. What only `kubectl get` writes is left out.
pub fn fields(block: &Value) -> impl Iterator<Item = (&str, &Value, bool)> {
    let is_required =
        |name: &str| block["required"].as_array().is_some_and(|names| names.iter().any(|required| required == name));
    let properties = block["properties"].as_object().into_iter().flatten();
    let described = properties.filter(|(_, schema)| schema.as_object().is_some_and(|keywords| !keywords.is_empty()));
    described.map(move |(name, schema)| (name.as_str(), schema, is_required(name)))
}

/// Why the field as a whole is refused, if it is.
pub fn refusal(schema: &Value) -> Option<String> {
    let marker =
        schema.get("x-unsupported").filter(|marker| marker["values"].is_null() && marker["except"].is_null())?;
    Some(marker["help"].as_str().map_or_else(|| "Not supported.".to_owned(), |help| format!("Not supported: {help}.")))
}

/// One sentence for each thing that bounds the value.
pub fn rules(schema: &Value, is_required: bool) -> Vec<String> {
    let mut rules = Vec::from_iter(is_required.then(|| "Required.".to_owned()));
    let default = schema.get("default").filter(|default| !default.is_object() && !default.is_array());
    rules.extend(default.map(|default| format!("Default: {}.", code(default))));
    rules.extend(bounds(schema));
    let (item, steps) = inner(schema);
    rules.extend((!steps.is_empty() && !item["type"].is_array()).then(|| bounds(item)).into_iter().flatten());
    let marker = &schema["x-unsupported"];
    rules.extend(marker["values"].as_array().map(|values| format!("Not supported: {}.", list(values))));
    rules.extend(marker["except"].as_array().map(|values| format!("Only {} is supported.", list(values))));
    rules.extend(match &schema["x-frozen"] {
        Value::String(why) => Some(format!("It cannot change later: {why}.")),
        frozen => frozen["fields"].as_array().map(|fields| format!("Frozen once rendered: {}.", list(fields))),
    });
    for (annotation, lead) in [
        ("x-grows", "It cannot go down"),
        ("x-guarded", "A change has to be confirmed"),
        ("x-selects", "Selecting fewer nodes has to be confirmed"),
        ("x-warns", "A change draws a warning"),
    ] {
        rules.extend(schema[annotation].as_str().map(|why| format!("{lead}: {why}.")));
    }
    rules
}

fn bounds(schema: &Value) -> Vec<String> {
    let range = |least: &str, most: &str, unit: &str| match (schema.get(least), schema.get(most)) {
        (Some(least), Some(most)) => Some(format!("{least} to {most}{unit}.")),
        (Some(least), None) => Some(format!("{least} or more{unit}.")),
        (None, Some(most)) => Some(format!("At most {most}{unit}.")),
        (None, None) => None,
    };
    let form = schema["format"].as_str().and_then(schema::format_hint);
    let phrases = [
        schema["enum"].as_array().map(|values| format!("One of {}.", list(values))),
        range("minimum", "maximum", "").filter(|_| schema.get("enum").is_none()),
        range("minLength", "maxLength", " characters"),
        range("minItems", "maxItems", " items"),
        range("minProperties", "maxProperties", " entries"),
        schema.get("multipleOf").map(|step| format!("A multiple of {step}.")),
        schema.get("pattern").map(|pattern| format!("Matches {}.", code(pattern))),
        form.map(|hint| format!("Form: {hint}.")),
    ];
    phrases.into_iter().flatten().collect()
}

fn list(values: &[Value]) -> String {
    values.iter().map(code).collect::<Vec<_>>().join(", ")
}

fn code(value: &Value) -> String {
    format!("`{}`", value.as_str().filter(|text| !text.is_empty()).map_or_else(|| value.to_string(), str::to_owned))
}
