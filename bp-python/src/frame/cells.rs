//! The text of a frame's cells, which the library then reads as it reads those of a CSV file.

use std::fmt::{Display, Write};

use arrow_array::cast::AsArray;
use arrow_array::temporal_conversions::as_datetime;
use arrow_array::types::{
    ArrowTemporalType, Date32Type, Date64Type, Decimal128Type, Float16Type, Float32Type,
    Float64Type, TimestampMicrosecondType, TimestampMillisecondType, TimestampNanosecondType,
    TimestampSecondType,
};
use arrow_array::{
    Array, ArrayRef, ArrowPrimitiveType, downcast_integer_array, downcast_primitive_array,
};
use arrow_schema::{DataType, TimeUnit};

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
        DataType::Struct(_) => structs(array),
        DataType::Date32 => moments::<Date32Type>(array),
        DataType::Date64 => moments::<Date64Type>(array),
        DataType::Timestamp(TimeUnit::Second, _) => moments::<TimestampSecondType>(array),
        DataType::Timestamp(TimeUnit::Millisecond, _) => moments::<TimestampMillisecondType>(array),
        DataType::Timestamp(TimeUnit::Microsecond, _) => moments::<TimestampMicrosecondType>(array),
        DataType::Timestamp(TimeUnit::Nanosecond, _) => moments::<TimestampNanosecondType>(array),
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

/// Tabs separate weights, and unlike spaces cannot group the digits of one number. A shorter list gets brackets, or it
/// would pass for a value or a blank.
fn lists<L: Send + Sync + 'static>(lists: L, list: fn(&L, usize) -> ArrayRef) -> Cells {
    Box::new(move |row, text| {
        let items = list(&lists, row);
        let cells = of(&items);
        let spelt = Vec::from_iter((0..items.len()).map(|item| spell(&cells, item)));
        append(
            text,
            if spelt.len() > 1 { spelt.join("\t") } else { format!("[{}]", spelt.concat()) },
        );
    })
}

fn structs(array: &ArrayRef) -> Cells {
    let fields = Vec::from_iter(array.as_struct().columns().iter().map(of));
    Box::new(move |row, text| {
        let spelt = Vec::from_iter(fields.iter().map(|cells| spell(cells, row)));
        append(text, format_args!("({})", spelt.join(", ")));
    })
}

/// The text of a cell that is part of another.
fn spell(cells: &Cells, row: usize) -> String {
    let mut text = String::new();
    cells(row, &mut text);
    if text.is_empty() { "null".into() } else { text }
}

/// A date is written as in CSV, and a moment in UTC.
fn moments<T: ArrowTemporalType<Native: Into<i64>>>(array: &ArrayRef) -> Cells {
    let times = array.as_primitive::<T>().clone();
    let unreadable = opaque(array);
    Box::new(move |row, text| match as_datetime::<T>(times.value(row).into()) {
        Some(moment) if moment.time() == Default::default() => append(text, moment.date()),
        Some(moment) => append(text, moment),
        None => unreadable(row, text),
    })
}

/// Any other cell names its type, so that it is never taken for a bare number.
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
