// What a save does to the file that is already there. It needs POSIX, and works in a new folder of the working directory.

#define _XOPEN_SOURCE 700
#include "scene.h"
#include <backcast/box3d_tree.h>
#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static BackcastCapture *capture;
static b3DynamicTree tree;

static void save_capture(const char *path) { backcast_capture_save(capture, path); }

static void save_tree(const char *path) { b3DynamicTree_Save(&tree, path); }

static struct stat status_of(const char *path) {
  struct stat status;
  EXPECT(lstat(path, &status) == 0);
  return status;
}

static int files_here(void) {
  int count = -2;
  DIR *folder = opendir(".");
  while (readdir(folder)) count++;
  closedir(folder);
  return count;
}

static void limit_file_size(rlim_t bytes) {
  struct rlimit limit;
  EXPECT(getrlimit(RLIMIT_FSIZE, &limit) == 0);
  limit.rlim_cur = bytes ? bytes : limit.rlim_max;
  EXPECT(setrlimit(RLIMIT_FSIZE, &limit) == 0);
}

static void expect_careful_saves(void (*save)(const char *)) {
  char text[8] = {0};
  FILE *file = fopen("old", "wb");
  EXPECT(fputs("good", file) >= 0 && fclose(file) == 0 && chmod("old", 0640) == 0 && symlink("old", "link") == 0);

  limit_file_size(1024);
  EXPECT_MESSAGE(save("old"), "cannot write old");
  EXPECT_MESSAGE(save("link"), "cannot write link");
  EXPECT_MESSAGE(save("new"), "cannot write new");
  limit_file_size(0);
  file = fopen("old", "rb");
  EXPECT(fread(text, 1, 7, file) == 4 && fclose(file) == 0 && strcmp(text, "good") == 0 && files_here() == 2);

  backcast_clear_last_error();
  save("link");
  off_t size = status_of("old").st_size;
  EXPECT(S_ISLNK(status_of("link").st_mode) && size > 1024 && (status_of("old").st_mode & 0777) == 0640);
  save("new");
  EXPECT(status_of("new").st_size == size && (status_of("new").st_mode & 0777) == 0644);

  static char piped[1 << 16];
  EXPECT(mkfifo("pipe", 0600) == 0);
  int reader = open("pipe", O_RDONLY | O_NONBLOCK);
  save("pipe");
  EXPECT(read(reader, piped, sizeof piped) == size && close(reader) == 0 && S_ISFIFO(status_of("pipe").st_mode));
  EXPECT(*backcast_last_error() == 0);
  EXPECT_MESSAGE(save("."), "cannot write .");
  EXPECT(unlink("old") + unlink("link") + unlink("new") + unlink("pipe") == 0 && files_here() == 0);
}

static void a_capture_is_saved_whole_or_not_at_all(void) {
  OK(backcast_capture_create(tracker, &capture));
  expect_careful_saves(save_capture);
  backcast_capture_destroy(capture);
}

static void a_tree_is_saved_whole_or_not_at_all(void) {
  for (int n = 0; n < 30; n++) b3DynamicTree_CreateProxy(&tree, (b3AABB){{(float)n, 0, 0}, {99, 1, 1}}, 1, 0);
  expect_careful_saves(save_tree);
  b3DynamicTree_Destroy(&tree);
}

static void a_recorder_writes_to_a_pipe(void) {
  char magic[8];
  BackcastRecorder *recorder;
  EXPECT(mkfifo("pipe", 0600) == 0);
  int reader = open("pipe", O_RDONLY | O_NONBLOCK);
  OK(backcast_recorder_create("pipe", &recorder));
  backcast_recorder_destroy(recorder);
  EXPECT(read(reader, magic, 8) == 8 && memcmp(magic, "BKCTRECD", 8) == 0 && close(reader) + unlink("pipe") == 0);
}

// By then the thread's own variables have been destroyed.
static void a_save_works_at_exit(void) {
  save_tree("last");
  if (unlink("last") != 0) _exit(EXIT_FAILURE);
}

int main(void) {
  char folder[] = "saving-XXXXXX";
  signal(SIGXFSZ, SIG_IGN);
  umask(022);
  EXPECT(mkdtemp(folder) && chdir(folder) == 0);
  atexit(a_save_works_at_exit);
  void (*const tests[])(void) = {
      a_capture_is_saved_whole_or_not_at_all,
      a_tree_is_saved_whole_or_not_at_all,
      a_recorder_writes_to_a_pipe,
  };
  return run_tests(tests, COUNT(tests));
}
