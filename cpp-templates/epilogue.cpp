
// The rest of the runtime comes last, so that its headers cannot clash with the program's names.
@INCLUDES@
namespace @UNIT@ {

@RUNTIME@}  // namespace @UNIT@
