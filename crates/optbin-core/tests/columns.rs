//! A column refuses buffers that it could not read.

use optbin_core::data::{Bits, Chunk, Values};
use optbin_core::{Column, DataType, ErrorKind, Options, Target, fit};

fn refusal(dtype: DataType, chunk: Chunk) -> Option<ErrorKind> {
    Column::new(dtype, vec![chunk]).err().map(|error| error.kind())
}

#[test]
fn buffers_must_hold_the_rows() {
    let nine = || Chunk::new(Values::I32(&[0; 9]), 9);
    let valid = |offset| Some(Bits { bytes: &[255; 2], offset });
    assert_eq!(refusal(DataType::Int, Chunk { valid: valid(7), ..nine() }), None);
    assert_eq!(refusal(DataType::Int, Chunk { step: 0, len: 50, ..nine() }), None);
    for short in [
        Chunk { len: 10, ..nine() },
        Chunk { step: 2, ..nine() },
        Chunk { step: usize::MAX, ..nine() },
        Chunk { valid: valid(8), ..nine() },
    ] {
        assert_eq!(refusal(DataType::Int, short), Some(ErrorKind::Data));
    }
}

#[test]
fn text_must_lie_within_its_buffers() {
    let view = |start: u128| (13 | start << 96).to_le_bytes();
    let (views, bytes) = ([view(1), view(2)], [b'a'; 14]);
    let text = |len| Chunk::new(Values::Views(&views, vec![&bytes]), len);
    let coded =
        |entries| Chunk::new(Values::Dictionary(Values::U8(&[0]).into(), Box::new(entries)), 1);
    let between = |ends| Chunk::new(Values::Offsets(ends, &bytes), 2);
    for sound in [text(1), coded(text(1)), between(&[0, 0, 14])] {
        assert_eq!(refusal(DataType::Text, sound), None);
    }
    for stray in
        [text(2), coded(text(3)), between(&[0, 14]), between(&[0, 3, 2]), between(&[-1, 3, 4])]
    {
        assert_eq!(refusal(DataType::Text, stray), Some(ErrorKind::Data));
    }
}

#[test]
fn buffers_must_suit_the_type() {
    assert!(Column::from(&[1i32]).with_dtype(DataType::Date).is_ok());
    for (column, dtype) in [
        (Column::from(&[1i32]), DataType::Float),
        (Column::from(&[1.5]), DataType::Date),
        (Column::from(&[2u8]), DataType::Bool),
        (Column::from(&["1"]), DataType::Int),
    ] {
        assert_eq!(column.with_dtype(dtype).err().map(|error| error.kind()), Some(ErrorKind::Type));
    }
}

#[test]
fn optional_integers_keep_every_digit_and_their_nulls() {
    const BIG: i64 = (1 << 60) + 1;
    let values: Vec<_> = (0..300).map(|row| [Some(BIG), Some(BIG + 1), None][row / 100]).collect();
    let events: Vec<_> = (0..300).map(|row| row % 100 < [10, 40, 20][row / 100]).collect();
    let binning =
        fit("x", &values, &Target::binary(&events).unwrap(), &Options::default()).unwrap();
    assert_eq!(binning.cuts(), [BIG.into()]);
    assert_eq!(binning.bins()[binning.missing_bin().unwrap()].counts.lanes, [80.0, 20.0]);
}
