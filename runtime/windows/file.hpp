// Files and folders on Windows. A failure leaves its reason in `errno`.

// If a call of the system has failed, sets `errno` to match.
static bool crow_win_check(bool went_well) {
  if (went_well) return true;
  switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME: errno = ENOENT; break;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION: errno = EACCES; break;
    case ERROR_ALREADY_EXISTS:
    case ERROR_FILE_EXISTS: errno = EEXIST; break;
    case ERROR_DIRECTORY: errno = ENOTDIR; break;
    case ERROR_DIR_NOT_EMPTY: errno = ENOTEMPTY; break;
    case ERROR_DISK_FULL: errno = ENOSPC; break;
    case ERROR_NOT_SAME_DEVICE: errno = EXDEV; break;
    case ERROR_BAD_EXE_FORMAT: errno = ENOEXEC; break;
    default: errno = EIO;
  }
  return false;
}

static bool crow_win_is_folder(DWORD attributes) {
  return attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_DIRECTORY;
}

// As elsewhere, an open file can be renamed or removed.
static int crow_win_open(const wchar_t* name, DWORD access, DWORD disposition) {
  const DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
  const HANDLE file = CreateFileW(name, access, sharing, nullptr, disposition, FILE_ATTRIBUTE_NORMAL, nullptr);
  if (crow_win_check(file != INVALID_HANDLE_VALUE)) {
    const int fd = _open_osfhandle(intptr_t(file), _O_BINARY | _O_NOINHERIT);
    if (fd < 0) CloseHandle(file);
    return fd;
  }
  if (crow_win_is_folder(GetFileAttributesW(name))) errno = EISDIR;
  return -1;
}

static HANDLE crow_win_handle(int fd) {
  return HANDLE(_get_osfhandle(fd));
}

// Asks about what the path leads to, through any link.
static bool crow_win_describe(const wchar_t* path, BY_HANDLE_FILE_INFORMATION* found) {
  const HANDLE file = CreateFileW(path, 0, 0, nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  if (!crow_win_check(file != INVALID_HANDLE_VALUE)) return false;
  const bool is_known = crow_win_check(GetFileInformationByHandle(file, found));
  CloseHandle(file);
  return is_known;
}

// The caller frees the result, which is null if there was no room for it.
static char* crow_win_join(const char* first, const char* between, const void* last) {
  const usize size = strlen(first) + strlen(between) + strlen(static_cast<const char*>(last)) + 1;
  char* whole = static_cast<char*>(malloc(size));
  if (whole) snprintf(whole, size, "%s%s%s", first, between, static_cast<const char*>(last));
  return whole;
}

struct crow_win_folder {
  char *path, *name;
  HANDLE search;
  WIN32_FIND_DATAW entry;
  bool has_entry;
};

// Frees what `crow_win_join` has made.
static crow_win_text crow_win_take(char* text) {
  struct Owner {
    char* text;
    ~Owner() { free(text); }
  };
  const Owner owner{text};
  return crow_win_text(text ? text : "");
}

// `C:` is the current folder of that drive, and `C:\` its root.
static char* crow_win_inside(void* parent, const void* name) {
  const char* const path = parent ? static_cast<crow_win_folder*>(parent)->path : "";
  const usize len = strlen(path);
  const bool is_open_ended = len == 0 || strchr("/\\", path[len - 1]) || (len == 2 && path[1] == ':');
  return crow_win_join(path, is_open_ended ? "" : "\\", name);
}

static crow_win_text crow_win_path(void* parent, const void* name) {
  return crow_win_take(crow_win_inside(parent, name));
}

// A new name in the same folder.
static crow_win_text crow_win_beside(const void* path) {
  u64 bits;
  crow_win_entropy(&bits);
  char suffix[16];
  snprintf(suffix, sizeof suffix, "crow-%x", u32(bits));
  return crow_win_take(crow_win_join(static_cast<const char*>(path), ".", suffix));
}

CROW_API u8* crow_open_file(const void* path) {
  crow_flush();
  const int fd = crow_win_open(crow_win_text(path), GENERIC_READ, OPEN_EXISTING);
  return fd < 0 ? nullptr : reinterpret_cast<u8*>(_fdopen(fd, "rb"));
}

static bool crow_close_written(int fd, bool went_well) {
  const int reason = errno;
  const bool closed = _close(fd) == 0;
  if (!went_well) errno = reason;
  return went_well && closed;
}

// An ordinary file is written beside its place and then takes it, so that a failure leaves the old content.
CROW_API bool crow_write_file(const void* name, const void* data, isize count, bool appends) {
  crow_flush();
  const auto write_to = [&](int fd) { return fd >= 0 && crow_close_written(fd, crow_write_all(fd, data, count)); };
  crow_win_text path(name);
  if (appends) return write_to(crow_win_open(path, FILE_APPEND_DATA, OPEN_ALWAYS));
  const int old = crow_win_open(path, GENERIC_WRITE, OPEN_EXISTING);
  if (old < 0) {
    const int fd = errno == ENOENT ? crow_win_open(path, GENERIC_WRITE, CREATE_ALWAYS) : -1;
    const bool is_written = write_to(fd);
    if (fd >= 0 && !is_written) DeleteFileW(path);
    return is_written;
  }
  if (GetFileType(crow_win_handle(old)) != FILE_TYPE_DISK) return write_to(old);
  crow_win_text temporary = crow_win_beside(name), aside = crow_win_beside(name);
  const int fd = crow_win_open(temporary, GENERIC_WRITE, CREATE_NEW);
  const bool has_room = fd < 0 || write_to(fd);
  // A replacement would part the file from its other names.
  BY_HANDLE_FILE_INFORMATION about;
  const bool has_one_name = GetFileInformationByHandle(crow_win_handle(old), &about) && about.nNumberOfLinks == 1 &&
                            !(GetFileAttributesW(path) & FILE_ATTRIBUTE_REPARSE_POINT);
  crow_close_written(old, false);
  if (fd >= 0 && has_room && has_one_name) {
    // Those who have the old file open keep it. A replacement may also fail after it has moved that aside.
    if (ReplaceFileW(path, temporary, aside, 0, nullptr, nullptr)) return DeleteFileW(aside), true;
    MoveFileW(aside, path);
  }
  if (fd >= 0) DeleteFileW(temporary);
  return has_room && write_to(crow_win_open(path, GENERIC_WRITE, TRUNCATE_EXISTING));
}

CROW_API int crow_os_open(const void* path, int mode, int) {
  const DWORD access[] = {GENERIC_READ, GENERIC_WRITE, FILE_APPEND_DATA};
  const DWORD disposition[] = {OPEN_EXISTING, CREATE_ALWAYS, OPEN_ALWAYS};
  crow_flush();
  return crow_win_open(crow_win_text(path), access[mode], disposition[mode]);
}

CROW_API isize crow_os_read(int fd, void* buffer, isize count) {
  return _read(fd, buffer, crow_win_chunk(usize(count)));
}

CROW_API bool crow_os_seek(int fd, i64 position) {
  return _lseeki64(fd, position, SEEK_SET) >= 0;
}

CROW_API int crow_os_kind(void* parent, const void* name, bool follows_link) {
  crow_win_text path = crow_win_path(parent, name);
  const DWORD attributes = GetFileAttributesW(path);
  if (!crow_win_check(attributes != INVALID_FILE_ATTRIBUTES)) return -1;
  if (!(attributes & FILE_ATTRIBUTE_REPARSE_POINT)) return crow_win_is_folder(attributes);
  BY_HANDLE_FILE_INFORMATION target;
  return !follows_link ? 0 : crow_win_describe(path, &target) ? crow_win_is_folder(target.dwFileAttributes) : -1;
}

CROW_API i64 crow_os_size(const void* path) {
  BY_HANDLE_FILE_INFORMATION found;
  return crow_win_describe(crow_win_text(path), &found) ? i64(found.nFileSizeHigh) << 32 | found.nFileSizeLow : -1;
}

CROW_API bool crow_os_is_same_file(int fd, const void* path) {
  BY_HANDLE_FILE_INFORMATION a, b;
  return GetFileInformationByHandle(crow_win_handle(fd), &a) && crow_win_describe(crow_win_text(path), &b) &&
         a.dwVolumeSerialNumber == b.dwVolumeSerialNumber && a.nFileIndexHigh == b.nFileIndexHigh &&
         a.nFileIndexLow == b.nFileIndexLow;
}

CROW_API int crow_os_permissions(int) {
  return 0;
}

CROW_API bool crow_os_make_folder(const void* path) {
  return crow_win_check(CreateDirectoryW(crow_win_text(path), nullptr));
}

// A link to a folder is removed as a folder is.
CROW_API bool crow_os_remove(void* parent, const void* name, bool is_folder) {
  crow_win_text path = crow_win_path(parent, name);
  const DWORD attributes = GetFileAttributesW(path);
  if (!crow_win_is_folder(attributes)) return crow_win_check(DeleteFileW(path));
  if (is_folder || attributes & FILE_ATTRIBUTE_REPARSE_POINT) return crow_win_check(RemoveDirectoryW(path));
  errno = EISDIR;
  return false;
}

// A file that is open cannot be replaced, but it can be moved aside and removed there.
CROW_API bool crow_os_rename(const void* from, const void* to) {
  crow_win_text source(from), target(to), aside = crow_win_beside(to);
  if (crow_win_check(MoveFileExW(source, target, MOVEFILE_REPLACE_EXISTING))) return true;
  const bool may_be_open = errno == EACCES && !(GetFileAttributesW(source) & FILE_ATTRIBUTE_DIRECTORY) &&
                           !(GetFileAttributesW(target) & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_READONLY));
  if (!may_be_open || !MoveFileW(target, aside)) return false;
  const bool is_moved = crow_win_check(MoveFileW(source, target));
  is_moved ? DeleteFileW(aside) : MoveFileW(aside, target);
  return is_moved;
}

CROW_API u8* crow_os_open_folder(void* parent, const void* name, bool follows_link) {
  const int kind = crow_os_kind(parent, name, follows_link);
  if (kind == 0) errno = ENOTDIR;
  crow_win_folder* folder = kind == 1 ? static_cast<crow_win_folder*>(calloc(1, sizeof(crow_win_folder))) : nullptr;
  if (!folder) return nullptr;
  folder->path = crow_win_inside(parent, name);
  if (folder->path) {
    folder->search = FindFirstFileW(crow_win_path(folder, "*"), &folder->entry);
    folder->has_entry = crow_win_check(folder->search != INVALID_HANDLE_VALUE);
    // An empty drive has not even a `.` in it.
    if (folder->has_entry || errno == ENOENT) return reinterpret_cast<u8*>(folder);
  }
  free(folder->path);
  free(folder);
  return nullptr;
}

CROW_API bool crow_os_next_name(void* stream, u8** name) {
  crow_win_folder& folder = *static_cast<crow_win_folder*>(stream);
  free(folder.name);
  *name = reinterpret_cast<u8*>(folder.name = folder.has_entry ? crow_win_utf8(folder.entry.cFileName) : nullptr);
  if (!folder.name) return !folder.has_entry;
  folder.has_entry = FindNextFileW(folder.search, &folder.entry);
  return crow_win_check(folder.has_entry || GetLastError() == ERROR_NO_MORE_FILES);
}

CROW_API void crow_os_close_folder(void* stream) {
  crow_win_folder* folder = static_cast<crow_win_folder*>(stream);
  if (folder->search != INVALID_HANDLE_VALUE) FindClose(folder->search);
  free(folder->path);
  free(folder->name);
  free(folder);
}
