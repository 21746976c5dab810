package engine

import (
	"strings"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// allowedPragmas act on their own connection alone. Those left out include temp_store_directory,
// soft_heap_limit and hard_heap_limit, which would change how the workspace itself is stored.
const allowedPragmas = " analysis_limit application_id auto_vacuum automatic_index busy_timeout cache_size" +
	" cache_spill case_sensitive_like cell_size_check checkpoint_fullfsync collation_list compile_options" +
	" count_changes data_version database_list default_cache_size defer_foreign_keys empty_result_callbacks encoding" +
	" foreign_key_check foreign_key_list foreign_keys freelist_count full_column_names fullfsync function_list" +
	" ignore_check_constraints incremental_vacuum index_info index_list index_xinfo integrity_check journal_mode" +
	" journal_size_limit legacy_alter_table locking_mode max_page_count mmap_size module_list optimize page_count" +
	" page_size pragma_list query_only quick_check read_uncommitted recursive_triggers reverse_unordered_selects" +
	" schema_version secure_delete short_column_names shrink_memory synchronous table_info table_list table_xinfo" +
	" temp_store trusted_schema user_version wal_autocheckpoint wal_checkpoint writable_schema "

// authorize is asked about each thing that a statement would do, as it is compiled.
func authorize(tls *libc.TLS, _ uintptr, action int32, first, second, _, _ uintptr) int32 {
	switch action {
	case lib.SQLITE_PRAGMA:
		name := strings.ToLower(libc.GoString(first))
		if strings.Contains(name, " ") || !strings.Contains(allowedPragmas, " "+name+" ") {
			return refuse(tls, "PRAGMA "+name)
		}
		if name == "temp_store" && second != 0 {
			return setTemporaryStore(tls, libc.GoString(second))
		}
	case lib.SQLITE_FUNCTION:
		if name := libc.GoString(second); strings.EqualFold(name, "load_extension") {
			return refuse(tls, "load_extension()")
		}
	}
	return lib.SQLITE_OK
}

// setTemporaryStore leaves the setting alone. Temporary files are in memory already, where they are
// counted, as they would not be if SQLite kept them itself.
func setTemporaryStore(tls *libc.TLS, value string) int32 {
	if value == "1" || strings.EqualFold(value, "file") {
		return refuse(tls, "PRAGMA temp_store=FILE")
	}
	return lib.SQLITE_IGNORE
}

func refuse(tls *libc.TLS, what string) int32 {
	processOf(tls).refusal = what + " is not supported"
	return lib.SQLITE_DENY
}
