configuration:
  voices:
    name: 声
    description: ダウンロードする声です（jvnv-F1-jp、jvnv-M1-jp、tsukuyomi_chan など）。先頭が既定の声になり、jvnv-F1-jp:Happy のようにスタイルも指定できます。
  speed:
    name: 話す速さ
    description: 1 より大きいと速くなります。設定を変えたら Home Assistant で tts.clear_cache を実行してください。
  volume:
    name: 音量
    description: 音量の倍率です。
  pause_scale:
    name: 文の間
    description: 文と文の間の長さの倍率です。
  words:
    name: 辞書の単語
    description: 名前などの読み方を登録します。
    fields:
      surface:
        name: 表記
      reading:
        name: 読み
        description: カタカナかひらがなで入力します。
      accent:
        name: アクセント
        description: 何拍目の後で音が下がるかを指定します。0 は平板型で、省略すると推定します。
  presets:
    name: プリセット
    description: 声と設定の組み合わせです。付けた名前で Home Assistant の声の一覧に表示されます。
    fields:
      name:
        name: 名前
      voice:
        name: 声
      style:
        name: スタイル
      style_weight:
        name: スタイルの強さ
      speed:
        name: 話す速さ
      volume:
        name: 音量
      pitch:
        name: 声の高さ
      intonation:
        name: 抑揚
      pause_scale:
        name: 文の間
  comma_scale:
    name: 読点の間
    description: 読点やコロンでの間の長さの倍率です。
  paragraph_pause:
    name: 段落の間
    description: 段落の間に加える秒数です。
  silence_before:
    name: 前の無音
    description: 話し始める前の秒数です。スピーカーで冒頭が欠けるときに増やします。
  silence_after:
    name: 後の無音
    description: 話し終えた後の秒数です。スピーカーで末尾が切れるときに増やします。
  style_weight:
    name: スタイルの強さ
    description: Happy などのスタイルの強さです。標準は 1 です。
  pitch:
    name: 声の高さ
    description: 声の高さの倍率です。
  intonation:
    name: 抑揚
    description: 抑揚の大きさの倍率です。
  source:
    name: 声の入手元
    description: 声のダウンロード元を hf://OWNER/REPO の形で指定します。
  threads:
    name: スレッド数
    description: 使用する CPU スレッドの数です。省略するとすべて使います。
  max_loaded_voices:
    name: 読み込んでおく声の数
    description: メモリに保持する声の数です。
  cache_mb:
    name: 文のキャッシュ
    description: 読み上げた文を保持する容量（MB）です。0 で無効になります。
  debug:
    name: デバッグログ
    description: 読み上げた文章を含む詳しいログを出力します。
network:
  10200/tcp: Wyoming のポートです（認証なし）。Home Assistant から使うだけなら開く必要はありません。
