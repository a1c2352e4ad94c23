// A runtime reports a crash in English, so words in another language are the author's own.

/** "Please", "missing", "required" and "not set" in the languages that servers are most often written in. */
const DEMAND =
  /[请請](?!求|稍)|缺少|缺失|必[须須需填]|需要|未(?:设置|設置|設定|配置|提供)|不能为空|ください|必要|設定されて|필요|필수|주세요|설정되지|требуется|необходим|не (?:задан|указан|установлен)|укажите|\b(?:bitte|fehlt|fehlende?|erforderlich|nicht gesetzt|veuillez|manquante?s?|requise?s?|obligatoires?|por favor|falta|requerid[oa]|obligatori[oa]|obrigatóri[oa]|necess[aá]ri[oa]|necesari[oa]|no está (?:definid|configurad)[oa]|não (?:definid|configurad)[oa]|mancante)\b/i;

export const demandsInOtherLanguage = (line: string): boolean => DEMAND.test(line);

/** It has a word in a script other than the Latin one. */
export const isInOtherScript = (line: string): boolean => /(?:(?!\p{Script=Latin})\p{L}){2}/u.test(line);
