const KEYWORDS = new Set(
  `abort action add after all alter always analyze and as asc attach autoincrement before begin between by
  cascade case cast check collate column commit conflict constraint create cross current current_date
  current_time current_timestamp database default deferrable deferred delete desc detach distinct do drop each
  else end escape except exclude exclusive exists explain fail filter first following for foreign from full
  generated glob group groups having if ignore immediate in index indexed initially inner insert instead
  intersect into is isnull join key last left like limit match materialized natural no not nothing notnull null
  nulls of offset on or order others outer over partition plan pragma preceding primary query raise range
  recursive references reindex release rename replace restrict returning right rollback row rows savepoint
  select set table temp temporary then ties to transaction trigger unbounded union unique update using vacuum
  values view virtual when where window with without`.split(/\s+/),
);

// REGEXP is in neither list: SQLite leaves it for users to define.
const FUNCTIONS = new Set(
  `abs acos acosh asin asinh atan atan2 atanh avg ceil ceiling changes char coalesce concat concat_ws cos
  cosh count cume_dist current_date current_time current_timestamp date datetime degrees dense_rank exp
  first_value floor format glob group_concat hex if ifnull iif instr json json_array json_array_insert
  json_array_length json_error_position json_extract json_group_array json_group_object json_insert
  json_object json_patch json_pretty json_quote json_remove json_replace json_set json_type json_valid
  jsonb jsonb_array jsonb_array_insert jsonb_extract jsonb_group_array jsonb_group_object jsonb_insert
  jsonb_object jsonb_patch jsonb_remove jsonb_replace jsonb_set julianday lag last_insert_rowid
  last_value lead length like likelihood likely ln log log10 log2 lower ltrim max min mod nth_value ntile
  nullif octet_length percent_rank pi pow power printf quote radians random randomblob rank replace round
  row_number rtrim sign sin sinh sqlite_compileoption_get sqlite_compileoption_used sqlite_log
  sqlite_source_id sqlite_version sqrt strftime string_agg substr substring subtype sum tan tanh time
  timediff total total_changes trim trunc typeof unhex unicode unistr unistr_quote unixepoch unlikely
  upper zeroblob`.split(/\s+/),
);

/** Why a UDF should not have this name. */
export function udfNameProblem(name: string): string | undefined {
  if (FUNCTIONS.has(name.toLowerCase())) return `"${name}" hides SQLite's built-in function of that name.`;
  if (KEYWORDS.has(name.toLowerCase()))
    return `"${name}" is an SQL keyword, so a query may have to put it in double quotes.`;
  return undefined;
}
