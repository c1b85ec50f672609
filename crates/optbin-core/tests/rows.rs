//! One row gets the values of the whole column, and costs no allocation.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;

use optbin_core::{Column, ErrorKind, Model, Options, Request, Scalar, Target, Unseen, Watch};

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations(work: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}

/// Three features, each with 10, 20 and 40 events in 100 rows of its three values.
fn model(unseen: Unseen) -> Model {
    let amount: Vec<f64> = (0..300).map(|row| [1.0, 2.0, -999.0][row / 100]).collect();
    let count: Vec<Option<i64>> = (0..300).map(|row| [Some(1), Some(2), None][row / 100]).collect();
    let home: Vec<&str> =
        (0..300).map(|row| ["own", "", "with relatives or friends"][row / 100]).collect();
    let events: Vec<bool> = (0..300).map(|row| row % 100 < [10, 20, 40][row / 100]).collect();
    let columns =
        [("amount", Column::from(&amount)), ("count", (&count).into()), ("home", (&home).into())];
    let options =
        Options { unseen, min_bins: 3, special_values: vec![(-999).into()], ..Options::default() };
    let (request, target) =
        (Request { options, ..Request::default() }, Target::binary(&events).unwrap());
    let columns = columns.map(|(name, column)| (name.to_owned(), column));
    Model::fit(&columns, &target, request, &Watch::default()).unwrap()
}

const ROWS: [([Scalar; 3], f64, usize); 4] = {
    use Scalar::{Float, Int, Missing, Text};
    [
        ([Int(1), Float(f64::NEG_INFINITY), Text("own")], -1.007641, 0),
        ([Float(f64::INFINITY), Int(2), Text("")], -0.196710, 0),
        ([Int(-999), Float(f64::NAN), Text("with relatives or friends")], 0.784119, 0),
        ([Missing, Int(-999), Text("boat")], 0.0, 3),
    ]
};

#[test]
fn a_row_gets_the_woe_of_its_counts_and_allocates_nothing() {
    assert_eq!(allocations(|| drop(black_box(Box::new(1)))), 1);
    let (model, mut woe) = (model(Unseen::Neutral), [0.0; 3]);
    model.transform_row(&ROWS[0].0, &mut woe).unwrap();
    for (row, expected, unseen) in ROWS {
        assert_eq!(allocations(|| assert_eq!(model.transform_row(&row, &mut woe), Ok(unseen))), 0);
        assert!(woe.iter().all(|woe| (woe - expected).abs() < 1e-6), "{row:?} gave {woe:?}");
    }
}

#[test]
fn a_bad_row_is_an_error_of_its_own_kind() {
    let model = model(Unseen::Error);
    let failure = |row: &[Scalar], places| {
        let error = model.transform_row(row, &mut vec![0.0; places]).unwrap_err();
        (error.kind(), error.column().map(str::to_owned))
    };
    let of = |kind, column: &str| (kind, Some(column.to_owned()));
    assert_eq!(failure(&[1.into(), 1.into(), "boat".into()], 3), of(ErrorKind::Unseen, "home"));
    assert_eq!(failure(&["1".into(), 1.into(), "own".into()], 3), of(ErrorKind::Type, "amount"));
    assert_eq!(failure(&[1.into(), true.into(), "own".into()], 3), of(ErrorKind::Type, "count"));
    assert_eq!(failure(&ROWS[0].0[..2], 3), (ErrorKind::Data, None));
    assert_eq!(failure(&ROWS[0].0, 2), (ErrorKind::Data, None));
}
