//! `calibrate`: this computer's screen geometry, which is kept outside any study.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::run::window;
use crate::session::{Booth, Geometry};
use crate::study::{check_format_version, read_toml, write_atomic};
use crate::{Error, Result};

const FORMAT_VERSION: u32 = 1;

/// Which screen, and how large it is.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct ScreenOptions {
    /// The width of the screen's picture, without its frame
    #[arg(long, value_name = "CM", requires = "distance_cm")]
    pub screen_width_cm: Option<f64>,
    /// From the participant's eyes to the screen
    #[arg(long, value_name = "CM", requires = "screen_width_cm")]
    pub distance_cm: Option<f64>,
    /// Which monitor, from 1 [default: the one calibrated last, or the first]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    pub monitor: Option<u8>,
    /// A window of this size, such as 1280x720, in place of the whole screen
    #[arg(long, value_name = "WxH", value_parser = window_size)]
    pub windowed: Option<[u32; 2]>,
}

fn window_size(text: &str) -> std::result::Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|&pixels| pixels >= 200);
    let size = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or_else(|| "give a width and a height of at least 200 pixels, such as 1280x720".to_owned())
}

impl ScreenOptions {
    /// These options, completed from this computer's calibration.
    pub fn booth(&self) -> Result<Booth> {
        let screens = Calibrations::load()?.screen;
        let monitor = self.monitor.map(usize::from).or(screens.last().map(|screen| screen.monitor)).unwrap_or(1);
        let stored = screens.iter().find(|screen| screen.monitor == monitor);
        let lengths =
            self.screen_width_cm.zip(self.distance_cm).or(stored.map(|screen| (screen.width_cm, screen.distance_cm)));
        let geometry =
            lengths.map(|(screen_width_cm, distance_cm)| Geometry { screen_width_cm, distance_cm }.checked());
        Ok(Booth { monitor, windowed: self.windowed, calibration: geometry.transpose()? })
    }
}

/// What to store.
#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    /// The screen.
    #[command(flatten)]
    pub screen: ScreenOptions,
    /// Show the ruler before saving, as is always done when the lengths are asked for
    #[arg(long)]
    pub ruler: bool,
}

/// What was stored.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The monitor and its geometry.
    pub booth: Booth,
    /// The file.
    pub path: PathBuf,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Calibrations {
    format_version: u32,
    /// The one calibrated last comes last.
    screen: Vec<Screen>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Screen {
    monitor: usize,
    width_cm: f64,
    distance_cm: f64,
}

impl Calibrations {
    fn path() -> Result<PathBuf> {
        let chosen = std::env::var_os("FACESPACE_CONFIG_DIR").map(PathBuf::from);
        // The local folder, since a roaming one would follow the user to a booth with another screen.
        let folder = chosen.or_else(|| Some(dirs::config_local_dir()?.join("facespace")));
        let missing = || Error::new("this user has no folder for settings", "Set FACESPACE_CONFIG_DIR to a folder.");
        Ok(folder.ok_or_else(missing)?.join("calibration.toml"))
    }

    fn load() -> Result<Self> {
        let path = Self::path()?;
        if !path.exists() {
            return Ok(Self { format_version: FORMAT_VERSION, screen: Vec::new() });
        }
        let stored: Self = read_toml(&path)?;
        check_format_version(&path, stored.format_version, FORMAT_VERSION)?;
        Ok(stored)
    }
}

/// Stores a monitor's geometry, once the ruler has been confirmed if it is asked for.
pub fn run(options: &Options) -> Result<Outcome> {
    let booth = options.screen.booth()?;
    let Some(geometry) = booth.calibration.filter(|_| options.ruler || options.screen.screen_width_cm.is_some()) else {
        return Err(Error::new(
            "the screen's width and distance were not given, and there is no terminal to ask in",
            "Measure both, and run: facespace calibrate --screen-width-cm 53.1 --distance-cm 57 (with your own numbers).",
        ));
    };
    if options.ruler && !window::confirm_ruler(booth)? {
        return Err(Error::new(
            "the ruler was not confirmed, so nothing was saved",
            "Measure the width of the lit picture, not the frame or the diagonal, and calibrate again.",
        ));
    }
    let (mut stored, path) = (Calibrations::load()?, Calibrations::path()?);
    stored.screen.retain(|screen| screen.monitor != booth.monitor);
    stored.screen.push(Screen {
        monitor: booth.monitor,
        width_cm: geometry.screen_width_cm,
        distance_cm: geometry.distance_cm,
    });
    write_atomic(&path, toml::to_string(&stored).expect("a calibration is plain data").as_bytes())?;
    Ok(Outcome { booth, path })
}
