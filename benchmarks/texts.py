"""What the benchmarks say. No speed-up was tuned on these."""

ANNOUNCEMENTS = [  # 8 to 50 characters
    "お湯が沸きました。",
    "来客がありました。",
    "寝室の照明を消します。",
    "ごみ出しの時間ですよ。",
    "加湿器の水がなくなりました。",
    "ガレージのシャッターを閉めました。",
    "おかえりなさい。お風呂は沸いています。",
    "掃除機が階段の手前で止まっているようです。",
    "明日の朝は冷え込むので、暖房を早めにつけておきます。",
    "宅配便が届きました。玄関の横の箱に入っています。",
    "冷蔵庫の扉がしばらく開いたままです。中を確かめてから閉めてください。",
    "今夜は遅くから風が強くなる見込みですので、ベランダの植木鉢を室内に入れておくと安心です。",
    "おはようございます。今日は一日中よく晴れます。午後から歯医者の予約があるので、忘れないでください。",
]


def numbered(count: int) -> list[str]:
    """Sentences that no cache can answer."""
    return [f"{n + 1}番、{ANNOUNCEMENTS[n % len(ANNOUNCEMENTS)]}" for n in range(count)]


def long_text(characters: int) -> str:
    return (ANNOUNCEMENTS[4] + "".join(numbered(characters // 10)))[:characters]
