//! Photos to prepared images; eye finding; the synthetic faces.
