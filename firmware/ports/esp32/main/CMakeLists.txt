set(core "${CMAKE_CURRENT_LIST_DIR}/../../../core")
idf_component_register(SRC_DIRS "." "${core}" INCLUDE_DIRS "." "${core}")

string(TOUPPER "${ROLE}" role)
if(NOT role MATCHES "^(LEFT|RIGHT|BOTH|FLUTE)$")
    message(FATAL_ERROR "Name the role: idf.py -DROLE=left build. The roles are left, right, both and flute")
endif()
target_compile_definitions(${COMPONENT_LIB} PRIVATE ROLE=${role})
