"""Regenerates oracles.json: small, well-posed cases solved by other people's code.

Usage: python oracles.py [OUT]
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import rsatoolbox
from picard import picard
from scipy import linalg, stats
from sklearn.covariance import ledoit_wolf
from sklearn.decomposition import PCA, FastICA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from statsmodels.stats.anova import AnovaRM
from statsmodels.stats.multitest import multipletests


def unit_rows(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def spaces(random):
    """18 images of 6 people, mixed from 4 sparse sources. Whole numbers, so single precision holds them exactly."""
    identities = np.repeat(np.arange(6), 3)
    mixing = random.normal(size=(6, 4))[identities] + 0.4 * random.normal(size=(18, 4))
    images = np.round(20 * mixing @ random.laplace(size=(4, 400)) + 4 * random.normal(size=(18, 400)))
    pca = PCA(17, svd_solver="full").fit(images)
    scores = pca.transform(images)

    centres = np.array([scores[identities == person].mean(0) for person in range(6)])
    within, _ = ledoit_wolf(scores - centres[identities], assume_centered=True)
    directions = linalg.eigh(centres.T @ centres, within)[1][:, ::-1][:, :5]
    textbook = LinearDiscriminantAnalysis(solver="eigen").fit(scores[:, :12], identities).scalings_[:, :5]

    eigenfaces = pca.components_[:4]
    centred = eigenfaces - eigenfaces.mean(1, keepdims=True)
    sphering = linalg.fractional_matrix_power(centred @ centred.T / 400, -0.5)
    _, unmixing, sources = picard(
        sphering @ centred, ortho=False, extended=False, whiten=False, w_init=np.eye(4), tol=1e-9
    )
    loss = np.log(2 * np.cosh(sources)).mean(1).sum() - np.linalg.slogdet(unmixing)[1]
    fast = FastICA(4, whiten="unit-variance", tol=1e-9, max_iter=5000, random_state=0).fit(eigenfaces.T)
    return {
        "images": images.astype(int),
        "identities": identities,
        "explained": pca.explained_variance_ratio_,
        "pca_scores": scores[:, :4].T,
        "pca": eigenfaces,
        "lda": unit_rows(directions.T @ pca.components_),
        "textbook_lda": unit_rows(textbook.T @ pca.components_[:12]),
        "ica": unit_rows(unmixing @ sphering @ eigenfaces),
        "ica_loss": loss,
        "fastica": unit_rows(fast.components_ @ eigenfaces),
        "kurtosis": stats.kurtosis(eigenfaces, axis=1),
    }


def published(random):
    fits = np.round(random.normal(size=(3, 2, 7)) * 0.05 + random.normal(size=(3, 2, 1)) * 0.04 + 0.4, 4)
    rows = [(a, c, s, fits[a, c, s]) for a, c, s in np.ndindex(*fits.shape)]
    frame = pd.DataFrame(rows, columns=["architecture", "colour", "split", "fit"])
    table = AnovaRM(frame, "fit", "split", within=["architecture", "colour"]).fit().anova_table
    total = ((fits - fits.mean()) ** 2).sum()
    architecture = 14 * ((fits.mean((1, 2)) - fits.mean()) ** 2).sum()
    colour = 21 * ((fits.mean((0, 2)) - fits.mean()) ** 2).sum()
    cells = 7 * ((fits.mean(2) - fits.mean()) ** 2).sum()
    test = stats.ttest_rel(fits[0, 0], fits[1, 0])
    p_values = [0.04, 0.001, 0.03, 0.6, 0.012]
    return {
        "fits": fits.reshape(6, 7),
        "f": table["F Value"].to_numpy(),
        "df_error": table["Den DF"].to_numpy(),
        "p": table["Pr > F"].to_numpy(),
        "eta_squared": np.array([architecture, colour, cells - architecture - colour]) / total,
        "paired": [test.statistic, test.pvalue],
        "p_values": p_values,
        "holm": multipletests(p_values, method="holm")[1],
    }


def panel(random):
    """12 participants on the 91 pairs of 14 identities, rounded so that there are ties."""
    judgements = np.round(2 * random.normal(size=91) + 3 * random.normal(size=(12, 91)) + 20)
    rdms = rsatoolbox.rdm.RDMs(judgements)
    rest = (judgements.sum(0) - judgements) / 11
    agreement = np.corrcoef(judgements)[np.triu_indices(12, 1)].mean()
    return {
        "judgements": judgements.astype(int),
        "pearson": stats.pearsonr(judgements[0], judgements[1]).statistic,
        "spearman": stats.spearmanr(judgements[0], judgements[1]).statistic,
        "consistency": [stats.pearsonr(own, others).statistic for own, others in zip(judgements, rest)],
        "bounds": rsatoolbox.inference.boot_noise_ceiling(rdms, method="corr"),
        "group_ceiling": np.sqrt(12 * agreement / (1 + 11 * agreement)),
    }


if __name__ == "__main__":
    random = np.random.default_rng(1)
    cases = {**spaces(random), **published(random), **panel(random)}
    lines = [
        f"{json.dumps(name)}:{json.dumps(np.round(np.asarray(value), 8).tolist(), separators=(',', ':'))}"
        for name, value in cases.items()
    ]
    out = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).with_suffix(".json")
    out.write_text("{\n" + ",\n".join(lines) + "\n}\n")
