//! Stimuli or feature tables to candidate models.
