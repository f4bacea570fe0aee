//! Kubernetes quantities, such as `70m` and `512Mi`.

use super::Invalid;

const UNITS: [(&str, f64); 15] = [
    ("Ki", 1024.0),
    ("Mi", 1_048_576.0),
    ("Gi", 1_073_741_824.0),
    ("Ti", 1_099_511_627_776.0),
    ("Pi", 1_125_899_906_842_624.0),
    ("Ei", 1_152_921_504_606_846_976.0),
    ("n", 1e-9),
    ("u", 1e-6),
    ("m", 1e-3),
    ("k", 1e3),
    ("M", 1e6),
    ("G", 1e9),
    ("T", 1e12),
    ("P", 1e15),
    ("E", 1e18),
];

/// Returns the amount as a float, which is precise enough for comparisons. The rendered output uses the original text.
pub fn parse(text: &str) -> Result<f64, Invalid> {
    let with_unit = UNITS.iter().find_map(|(unit, factor)| Some((text.strip_suffix(unit)?, *factor)));
    let (number, factor) = with_unit.filter(|(number, _)| !number.contains(['e', 'E'])).unwrap_or((text, 1.0));
    let amount = number.parse::<f64>().ok().filter(|amount| amount.is_finite() && amount.is_sign_positive());
    amount
        .map(|amount| amount * factor)
        .ok_or_else(|| Invalid::new(text, "a quantity", "write a number with an optional unit, as in `250m` or `2Gi`"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_scale_the_number() {
        for (text, amount) in [("2", 2.0), ("500m", 0.5), ("1.5Ki", 1536.0), ("1e3", 1000.0), ("2k", 2000.0)] {
            assert_eq!(parse(text), Ok(amount), "{text}");
        }
    }

    #[test]
    fn an_invalid_or_negative_quantity_is_rejected() {
        for text in ["", "Gi", "1GB", "1 Gi", "-1", "inf", "NaN", "1e3Mi", "1gi"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
