"""The one CTranslate2 wrapper. Only the worker and the workshop import it."""

import ctranslate2
import sentencepiece

from edge.engine.inference import Decoding, Hypotheses, Hypothesis
from edge.packs.manifest import MODEL_FOLDER, Pack, Pair


class Model:
    """A loaded pack: its tokenizers and its weights."""

    def __init__(self, pack: Pack, threads: int = 1) -> None:
        self._manifest = manifest = pack.manifest
        self._source = sentencepiece.SentencePieceProcessor(
            model_file=str(pack.folder / manifest.source_tokenizer)
        )
        self._target = self._source
        if manifest.target_tokenizer != manifest.source_tokenizer:
            self._target = sentencepiece.SentencePieceProcessor(
                model_file=str(pack.folder / manifest.target_tokenizer)
            )
        self._translator = ctranslate2.Translator(
            str(pack.folder / MODEL_FOLDER), compute_type="int8", intra_threads=threads
        )

    def source_tokens(self, pair: Pair, text: str) -> list[str]:
        pieces = self._source.encode(pair.prompt + text, out_type=str)
        return [*pair.source_prefix, *pieces, *pair.source_suffix]

    def translate(self, pair: Pair, text: str, decoding: Decoding) -> Hypotheses:
        tokens = self.source_tokens(pair, text)
        limit = self._manifest.max_tokens
        if len(tokens) >= limit:
            return ()
        (result,) = self._translator.translate_batch(
            [tokens],
            target_prefix=[list(pair.target_prefix)] if pair.target_prefix else None,
            beam_size=decoding.beam,
            num_hypotheses=decoding.hypotheses,
            use_vmap=decoding.shortlist,
            repetition_penalty=decoding.repetition_penalty,
            no_repeat_ngram_size=decoding.no_repeat_ngram,
            max_input_length=0,
            # A loop stops soon, and shows as a cut.
            max_decoding_length=min(limit, 3 * len(tokens) + 10),
            return_end_token=True,
            return_scores=True,
        )
        return tuple(
            self._hypothesis(output[len(pair.target_prefix) :], score)
            for output, score in zip(result.hypotheses, result.scores, strict=True)
        )

    def _hypothesis(self, tokens: list[str], score: float) -> Hypothesis:
        ended = tokens[-1:] == [self._manifest.end_token]
        pieces = tokens[:-1] if ended else tokens
        # A piece from the other side of a shared vocabulary keeps its space mark.
        text = self._target.decode_pieces(pieces).replace("▁", " ").strip()
        return Hypothesis(text, score, not ended, self._manifest.unknown_token in pieces)
