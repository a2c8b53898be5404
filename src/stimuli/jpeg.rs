//! The few facts of a JPEG's header that the decoder keeps to itself.

pub(super) struct JpegHeader {
    pub is_cmyk: bool,
    pub is_cut_short: bool,
    /// Where the height is stored, if the picture comes in one pass from top to bottom.
    height_at: Option<usize>,
}

impl JpegHeader {
    /// Walks the segments up to the first scan. `None` for anything that isn't a JPEG.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        bytes.strip_prefix(&[0xff, 0xd8])?;
        let (mut at, mut components, mut height_at) = (2, 0, None);
        loop {
            let &[0xff, marker, high, low, first] = bytes.get(at..at + 5)? else { return None };
            match marker {
                0xff => {
                    at += 1;
                    continue;
                }
                0xc0..=0xc2 => {
                    components = *bytes.get(at + 9)?;
                    height_at = (marker != 0xc2).then_some(at + 5);
                }
                0xda => {
                    return Some(Self {
                        is_cmyk: components == 4,
                        is_cut_short: !bytes[at..].windows(2).rev().any(|pair| pair == [0xff, 0xd9]),
                        height_at: height_at.filter(|_| first == components),
                    });
                }
                _ => {}
            }
            at += 2 + usize::from(u16::from_be_bytes([high, low]));
        }
    }

    /// Declares fewer rows, so that the decoder stops early. The first `rows` keep their exact values.
    pub fn shorten(&self, bytes: &mut [u8], rows: u32) {
        let Some(at) = self.height_at else { return };
        let height = u16::from_be_bytes([bytes[at], bytes[at + 1]]);
        // Colour is interpolated between rows, so the last few depend on those below.
        let kept = u16::try_from(rows.saturating_add(4)).map_or(height, |rows| rows.min(height));
        bytes[at..at + 2].copy_from_slice(&kept.to_be_bytes());
    }
}
