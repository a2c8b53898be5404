"""The analyses as a good NumPy user would write them. Each job prints one line of JSON.

Usage: python peers.py JOB [PATH...]
"""

import csv
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Report = dict[str, Any]


def quickest(runs: int, job: Callable[[], Any]) -> Report:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
    return {"seconds": min(times), "result": result}


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def lab_images(study: Path) -> tuple[list[dict[str, str]], Array]:
    """The stimulus table, and images x channels x in-mask pixels."""
    import cv2

    table = rows(study / "stimuli/stimuli.csv")
    images = np.array([cv2.imread(str(study / "stimuli" / row["image"]), cv2.IMREAD_UNCHANGED) for row in table])
    inside = images[:, (images[..., 3] > 127).all(0), :3].astype(np.float32) / 255
    return table, cv2.cvtColor(inside, cv2.COLOR_BGR2Lab).transpose(0, 2, 1)


def sphere(eigenfaces: Array) -> tuple[Array, Array]:
    centred = eigenfaces - eigenfaces.mean(1, keepdims=True)
    values, vectors = np.linalg.eigh(centred @ centred.T / centred.shape[1])
    sphering = (vectors / np.sqrt(values)) @ vectors.T
    return sphering @ centred, sphering


def infomax(signals: Array) -> Array:
    from picard import picard

    start = np.eye(len(signals))
    return np.array(
        picard(signals, ortho=False, extended=False, whiten=False, w_init=start, tol=1e-3, max_iter=3000)[1]
    )


def ica_picard(path: str) -> Report:
    signals = np.load(path)
    report = quickest(1, lambda: infomax(signals))
    sources = np.abs(report["result"] @ signals)
    loss = (sources + np.log1p(np.exp(-2 * sources))).mean(1).sum() - np.linalg.slogdet(report["result"])[1]
    return {"seconds": report["seconds"], "loss": loss}


def ica_fastica(path: str) -> Report:
    from sklearn.decomposition import FastICA

    samples = np.load(path).astype(np.float32).T
    return quickest(1, lambda: FastICA(whiten=False, max_iter=3000, random_state=0).fit(samples).n_iter_)


def matrix_product() -> Report:
    square = np.random.default_rng(0).normal(size=(4000, 4000)).astype(np.float32)
    return {"gflops": 2 * 4000**3 / 1e9 / quickest(5, lambda: square @ square)["seconds"]}


def gram_path(products: Array, overlaps: Array) -> tuple[Array, Array]:
    """Elimination from D'D and D'y. Written as loops, for Numba."""
    count = len(overlaps)
    sums, alive = products.sum(1), np.ones(count, np.bool_)
    total, overlap = sums.sum(), overlaps.sum()
    order, fits = np.empty(count, np.int64), np.empty(count)
    for step in range(count):
        fits[step], best, worst = overlap / np.sqrt(total), -np.inf, 0
        for k in range(count):
            if alive[k]:
                fit = (overlap - overlaps[k]) / np.sqrt(max(total - 2 * sums[k] + products[k, k], 1e-12))
                if fit > best:
                    best, worst = fit, k
        order[step], alive[worst] = worst, False
        total, overlap = total + products[worst, worst] - 2 * sums[worst], overlap - overlaps[worst]
        sums -= products[worst]
    return order, fits


def eliminator() -> Callable[[Array, Array], tuple[Array, Array]]:
    import numba

    walk = numba.njit(cache=True)(gram_path)

    def path(distances: Array, y: Array) -> tuple[Array, Array]:
        centred = distances - distances.mean(0)
        return walk(centred.T @ centred, centred.T @ (y - y.mean()))

    return path


def elimination_numba(distances: str, dissimilarities: str) -> Report:
    path, d, y = eliminator(), np.load(distances), np.load(dissimilarities)
    return quickest(500, lambda: path(d, y)[0].tolist())


def bootstrap(models: str, judgements: str) -> Report:
    import rsatoolbox

    fixed: list[Any] = [rsatoolbox.model.ModelFixed(str(index), row) for index, row in enumerate(np.load(models))]
    data = rsatoolbox.rdm.RDMs(np.load(judgements))
    return quickest(1, lambda: len(rsatoolbox.inference.eval_bootstrap(fixed, data, method="corr", N=1000).evaluations))


def spaces(images: Array, identities: Array) -> dict[str, Array]:
    from sklearn.covariance import LedoitWolf
    from sklearn.decomposition import PCA

    pca = PCA(len(images) - 1, svd_solver="full")
    scores = pca.fit_transform(images).astype(float)
    centres = np.array([scores[identities == person].mean(0) for person in range(identities.max() + 1)])
    unscattered = LedoitWolf(assume_centered=True).fit(scores - centres[identities]).precision_ @ centres.T
    fisher = unscattered @ np.linalg.eigh(centres @ unscattered)[1][:, :0:-1][:, :200]
    signals, sphering = sphere(pca.components_[:200].astype(float))
    sources = infomax(signals) @ sphering
    return {
        "pca": scores[:, :200],
        "lda": scores @ fisher / np.linalg.norm(fisher, axis=0),
        "ica": scores[:, :200] @ np.linalg.inv(sources) * np.linalg.norm(sources, axis=1),
    }


def compare(folder: str) -> Report:
    """Six spaces and their held-out fits, from the group's matrix, with no inference."""
    table, lab = lab_images(Path(folder))
    names, identities = np.unique([row["identity"] for row in table], return_inverse=True)
    first, second = np.argsort(identities, kind="stable").reshape(-1, 2).T
    pairs = [
        row for row in rows(Path(folder) / "results/similarity/pairs.csv") if row["identity_a"] != row["identity_b"]
    ]
    a, b = (np.searchsorted(names, [row[side] for row in pairs]) for side in ("identity_a", "identity_b"))
    y, path, fits = np.array([float(row["dissimilarity"]) for row in pairs]), eliminator(), {}
    for mode, images in (("l", lab[:, 0]), ("lab", lab.reshape(len(lab), -1))):
        for name, points in spaces(images, identities).items():
            distances = np.abs(points[first[a]] - points[second[b]]) + np.abs(points[second[a]] - points[first[b]])
            held_out = []
            for split in range(20):
                half = np.random.default_rng(split).permutation(np.union1d(a, b))[:30]
                select, test = np.isin(a, half) & np.isin(b, half), ~np.isin(a, half) & ~np.isin(b, half)
                order, curve = path(distances[select], y[select])
                held_out.append(np.corrcoef(distances[test][:, order[curve.argmax() :]].sum(1), y[test])[0, 1])
            fits[f"{name}-{mode}"] = np.mean(held_out)
    return {"fits": fits}


def narrowing(folder: str, method: str, iterations: str) -> Report:
    """Balas's main design under his own rule, on pixels with scikit-learn or on the Gram matrix."""
    from scipy.linalg import eigh
    from sklearn.decomposition import PCA

    table, lab = lab_images(Path(folder))
    images = (lab[:, 0] - lab[:, 0].mean(1, keepdims=True)) / lab[:, 0].std(1, keepdims=True)
    photos = np.argsort([row["identity"] for row in table], kind="stable").reshape(-1, 2)
    groups = [np.flatnonzero([table[photo]["group"] == name for photo in photos[:, 0]]) for name in "ab"]
    random = np.random.default_rng(0)

    def distance(gram: Array, training: Array, test: Array) -> Array:
        """The squared Mahalanobis distance of each test difference in the training differences' subspace."""
        (a, b), (c, d) = training.T, test.T
        if method == "pixels":
            pca = PCA(3, whiten=True).fit(np.vstack([images[a] - images[b], images[b] - images[a]]))
            return np.array((pca.transform(images[c] - images[d]) ** 2).sum(1))
        overlaps = gram[a] - gram[b]
        values, vectors = eigh(overlaps[:, a] - overlaps[:, b], subset_by_index=[len(a) - 3, len(a) - 1])
        places = overlaps.T @ vectors * np.sqrt(len(a)) / values
        return np.array(((places[c] - places[d]) ** 2).sum(1))

    def pairs_of(people: Array, count: int) -> Array:
        return np.array(people[random.permutation(np.transpose(np.triu_indices(len(people), 1)))[:count]])

    def iteration(gram: Array, exposure: int) -> list[float]:
        minority = -(-exposure // 10)
        (own, own_left), (other, other_left) = (
            np.split(random.permutation(group), [count])
            for group, count in zip(groups, (exposure - minority, minority))
        )
        own_pairs = pairs_of(own, 2 * exposure)
        across = np.column_stack([random.choice(own, exposure), random.choice(other, exposure)])
        people = np.vstack([pairs_of(left[:25], 50) for left in (own_left, other_left)])
        side, novel = random.integers(2, size=(2, 100))
        a1, a2, b1 = photos[people[:, 0], side], photos[people[:, 0], 1 - side], photos[people[:, 1], novel]
        test = np.vstack([np.column_stack([a1, a2]), np.column_stack([a1, b1])])
        intra, accuracy = distance(gram, photos[np.r_[own, other]], test), []
        for last in (across, own_pairs[exposure:]):
            extra = np.vstack([own_pairs[:exposure], pairs_of(other, exposure), last])
            odds = intra - distance(gram, photos[extra, random.integers(2, size=extra.shape)], test)
            accuracy += (odds[100:] > odds[:100]).reshape(2, 50).mean(1).tolist()
        return accuracy

    def design() -> float:
        gram = (images @ images.T).astype(float)
        return float(np.mean([iteration(gram, n) for n in (16, 32, 64) for _ in range(int(iterations))]))

    return quickest(1 if method == "pixels" else 3, design)


def inputs(folder: str) -> Report:
    """Saves the arrays that both sides of the inner jobs work on, from a study with a simulated panel."""
    _, lab = lab_images(Path(folder))
    images = (lab - lab.mean(0)).reshape(len(lab), -1).astype(float)
    values, vectors = (part[..., :-201:-1] for part in np.linalg.eigh(images @ images.T))
    np.save("signals.npy", sphere((vectors / np.sqrt(values)).T @ images)[0])
    random, scores = np.random.default_rng(0), vectors * np.sqrt(values)
    a, b = np.triu_indices(30, 1)
    distances = np.abs(scores[a] - scores[b])
    np.save("distances.npy", distances)
    np.save("y.npy", distances[:, ::5].sum(1) + 100 * random.normal(size=len(a)))
    models = random.random((6, 1770))
    np.save("models.npy", models)
    np.save("judgements.npy", models[0] + random.random((22, 1770)))
    return {}


def image_difference(study: str, folder: str) -> Report:
    """How far a study's images are from those of the same names in a folder, in 8-bit levels inside the mask."""
    import cv2

    def difference(name: str) -> float:
        ours, theirs = (
            np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED), float)
            for path in (Path(study, "stimuli", name), Path(folder, Path(name).name))
        )
        return float(np.abs(ours - theirs)[ours[..., 3] > 0, :3].mean())

    return {"levels": np.mean([difference(row["image"]) for row in rows(Path(study, "stimuli/stimuli.csv"))])}


JOBS: list[Callable[..., Report]] = [
    inputs,
    image_difference,
    ica_picard,
    ica_fastica,
    matrix_product,
    elimination_numba,
    bootstrap,
    compare,
    narrowing,
]

if __name__ == "__main__":
    print(json.dumps({job.__name__: job for job in JOBS}[sys.argv[1]](*sys.argv[2:])))
