"""Cues in other languages. With no grammar behind them, they are reported and never block."""

from __future__ import annotations

from typing import NamedTuple


class Language(NamedTuple):
    name: str
    pinned: str
    """Words that pin a fact to its moment, separated by commas."""
    plans: str
    """Words that make a date in the same clause a plan."""
    unless: str
    """Words that make a sentence a rule, a condition or an account of the past."""
    function_words: str = ""
    """Frequent ASCII words that English lacks. Only for languages in Latin letters."""


LANGUAGES = (
    Language(
        "Chinese",
        pinned="目前, 暂未, 暫未, 尚未, 还没实现, 待实现, 待办, 待辦, 下一步, 下周, 下週, 明天, 正在开发, 现存",
        plans="将于, 將於, 将在, 將在, 计划于, 计划在, 計劃於, 预计, 預計, 截止日期",
        unless="如果, 若, 必须, 必須, 不要, 禁止, 时，, 時，, 原计划, 原定, 是否",
    ),
    Language(
        "Japanese",
        pinned="現時点, 現状では, 今のところ, 未実装, 未対応, 未着手, 対応中, 作業中, レビュー待ち, 来週, 明日",
        plans="予定, 締め切り, 締切",
        unless="場合, 必ず, ならば, とき, だった, でした",
    ),
    Language(
        "Korean",
        pinned="현재는, 현재까지, 아직, 미구현, 진행 중, 다음 주, 내일",
        plans="예정, 마감",
        unless="경우, 반드시, 항상, 으면, 다면, 었다, 였다",
    ),
    Language(
        "Russian",
        pinned="на данный момент, в настоящее время, пока что, ещё не реализ, еще не реализ, на следующей неделе",
        plans="запланирован, планируется, дедлайн, истекает",
        unless="если, когда, всегда, никогда, был",
    ),
    Language(
        "German",
        pinned="derzeit, zurzeit, momentan, vorerst, noch nicht, noch offen, in arbeit, nächste woche",
        plans="geplant, voraussichtlich, frist, spätestens",
        unless="wenn, falls, solange, immer, nie, muss, war, wurde",
        function_words="der das und ist nicht wird werden sind ein eine noch auf für von den dem",
    ),
    Language(
        "French",
        pinned="actuellement, pour l'instant, pour le moment, pas encore, en attente de, la semaine prochaine, demain",
        plans="prévu, prévue, sera, seront, échéance, date limite",
        unless="si, quand, lorsque, toujours, jamais, doit, était",
        function_words="le les des est une pas pour dans sont avec sur du et",
    ),
    Language(
        "Spanish",
        pinned="actualmente, por ahora, de momento, todavía no, aún no, pendiente de, la próxima semana",
        plans="previsto, prevista, programado para, programada para, será, fecha límite, vence",
        unless="si, cuando, siempre, nunca, debe, estaba, fue",
        function_words="el los las una que para con por del es en hay se",
    ),
    Language(
        "Portuguese",
        pinned="atualmente, por enquanto, no momento, ainda não, em andamento, próxima semana, amanhã",
        plans="previsto, prevista, agendado para, agendada para, será, prazo, vence",
        unless="se, quando, sempre, nunca, deve, estava, foi",
        function_words="uma que para com por dos das em ao da na um",
    ),
    Language(
        "Italian",
        pinned="attualmente, per ora, al momento, non ancora, in attesa di, prossima settimana, domani",
        plans="previsto, prevista, sarà, scadenza, scade",
        unless="se, quando, sempre, mai, deve, era",
        function_words="il gli della che una con sono nel di è",
    ),
)
