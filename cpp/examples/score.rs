// Scores one mask from Rust, with no crate.
use std::ffi::{c_char, c_int, c_void, CStr};
use std::ptr::{null, null_mut};

#[repr(C)]
struct View { data: *const u8, kind: i32, rank: i32, shape: [i64; 3], strides: [i64; 3] }
#[repr(C)]
struct Rows { count: usize, labels: *const i64, values: *const f64 }
type Error = [c_char; 512];

#[link(name = "maskgauge_c")]
extern "C" {
    fn maskgauge_scorer_new(metrics: *const c_char, labelled: c_int, options: *const c_void,
                            scorer: *mut *mut c_void, error: *mut Error) -> c_int;
    fn maskgauge_scorer_update(scorer: *mut c_void, reference: &View, prediction: &View,
                               valid: *const View, rows: *mut Rows, error: *mut Error) -> c_int;
    fn maskgauge_scorer_columns(scorer: *const c_void) -> usize;
    fn maskgauge_scorer_name(scorer: *const c_void, column: usize) -> *const c_char;
    fn maskgauge_scorer_free(scorer: *mut c_void);
}

fn view(pixels: &[u8; 6]) -> View {
    View { data: pixels.as_ptr(), kind: 0, rank: 2, shape: [2, 3, 0], strides: [0; 3] }
}

fn main() {
    let (truth, found) = ([0, 1, 1, 0, 1, 1], [0, 0, 1, 0, 1, 1]);
    let (mut scorer, mut error) = (null_mut(), [0; 512]);
    let mut rows = Rows { count: 0, labels: null(), values: null() };
    unsafe {
        let failed = maskgauge_scorer_new("overlap\0".as_ptr().cast(), 0, null(), &mut scorer, &mut error) != 0
            || maskgauge_scorer_update(scorer, &view(&truth), &view(&found), null(), &mut rows, &mut error) != 0;
        assert!(!failed, "{:?}", CStr::from_ptr(error.as_ptr()));
        for column in 0..maskgauge_scorer_columns(scorer) {
            let name = CStr::from_ptr(maskgauge_scorer_name(scorer, column));
            println!("{} {}", name.to_string_lossy(), *rows.values.add(column));
        }
        maskgauge_scorer_free(scorer);
    }
}
