
int main(int argc, char** argv) {
  @UNIT@::crow_start(argc, argv);
  return @UNIT@::modules::crow_main();
}
