
int main(int argc, char** argv) {
  @UNIT@::crow_start(argc, argv);
  return @UNIT@::crow_exit_status(@UNIT@::modules::crow_main());
}
