//! The text of a frame's cells, which the library then reads as it reads those of a CSV file.

use std::fmt::{Display, Write};

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal128Type, Float16Type, Float32Type, Float64Type};
use arrow_array::{
    Array, ArrayRef, ArrowPrimitiveType, downcast_integer_array, downcast_primitive_array,
};
use arrow_schema::DataType;

/// Appends the text of the cell in a row. A missing value has none.
pub type Cells = Box<dyn Fn(usize, &mut String) + Send + Sync>;

pub fn of(array: &ArrayRef) -> Cells {
    let nulls = array.logical_nulls();
    if nulls.as_ref().is_some_and(|nulls| nulls.null_count() == array.len()) || array.is_empty() {
        return Box::new(|_, _| {});
    }
    let filled = of_filled(array);
    match nulls {
        None => filled,
        Some(nulls) => Box::new(move |row, text| {
            if nulls.is_valid(row) {
                filled(row, text);
            }
        }),
    }
}

fn of_filled(array: &ArrayRef) -> Cells {
    /// The cells of a typed array, each of whose values displays as its text.
    macro_rules! displayed {
        ($array:expr) => {{
            let array = $array.clone();
            Box::new(move |row, text: &mut String| append(text, array.value(row)))
        }};
    }
    match array.data_type() {
        DataType::Utf8 => displayed!(array.as_string::<i32>()),
        DataType::LargeUtf8 => displayed!(array.as_string::<i64>()),
        DataType::Utf8View => displayed!(array.as_string_view()),
        DataType::Boolean => displayed!(array.as_boolean()),
        DataType::Float16 => floats::<Float16Type>(array),
        DataType::Float32 => floats::<Float32Type>(array),
        DataType::Float64 => floats::<Float64Type>(array),
        DataType::Decimal128(..) => {
            let array = array.as_primitive::<Decimal128Type>().clone();
            Box::new(move |row, text| append(text, array.value_as_string(row)))
        }
        DataType::Dictionary(..) => {
            let dictionary = array.as_any_dictionary();
            let keys = dictionary.normalized_keys();
            let values = of(dictionary.values());
            Box::new(move |row, text| values(keys[row], text))
        }
        DataType::List(_) => lists(array.as_list::<i32>().clone(), |lists, row| lists.value(row)),
        DataType::LargeList(_) => {
            lists(array.as_list::<i64>().clone(), |lists, row| lists.value(row))
        }
        DataType::FixedSizeList(..) => {
            lists(array.as_fixed_size_list().clone(), |lists, row| lists.value(row))
        }
        kind if kind.is_integer() => {
            downcast_integer_array!(array => displayed!(array), _ => opaque(array))
        }
        _ => opaque(array),
    }
}

/// NaN is how pandas and numpy mark a missing number.
fn floats<T: ArrowPrimitiveType<Native: Display + Into<f64>>>(array: &ArrayRef) -> Cells {
    let array = array.as_primitive::<T>().clone();
    Box::new(move |row, text| {
        if !array.value(row).into().is_nan() {
            append(text, array.value(row));
        }
    })
}

/// A list has a space after each item, as weights have in a CSV cell.
fn lists<L: Send + Sync + 'static>(lists: L, list: fn(&L, usize) -> ArrayRef) -> Cells {
    Box::new(move |row, text| {
        let items = list(&lists, row);
        let cells = of(&items);
        for item in 0..items.len() {
            let start = text.len();
            cells(item, text);
            text.push_str(if text.len() == start { "null " } else { " " });
        }
    })
}

/// Times, bytes and structs are no variable's values. Their text names the type, so that an error does, and
/// tells them apart, so that they can name episodes.
fn opaque(array: &ArrayRef) -> Cells {
    let array = array.clone();
    let kind = array.data_type().to_string();
    Box::new(move |row, text| {
        let array = &array;
        downcast_primitive_array!(
            array => append(text, format_args!("{kind} {:?}", array.value(row))),
            _ => append(text, format_args!("{kind} {:?}", array.slice(row, 1)))
        )
    })
}

fn append(text: &mut String, value: impl Display) {
    write!(text, "{value}").expect("writing to a string cannot fail");
}
